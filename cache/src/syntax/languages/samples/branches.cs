namespace Shop
{
#if NET
    public class Clock : IModern
#else
    public class Clock
#endif
    {
#if NET
        public void Modern() { }
#if DEBUG
        void Trace() { }
#else
        void Quiet() { }
#endif
#elif MONO
        // needle
        public void Mono() { needle(); }
#else
        /// <summary>Old.</summary>
        public void Legacy() { }
#if A
        int first;
#else
        int second;
#endif
#endif
#if NET
        public void Tick(Span<int> steps)
#else
        public void Step(int[] steps)
#endif
        {
        }
#region needle
        public void After() { }
#endregion
    }
}
