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

#if STANDALONE
namespace Vendor.Tracing
#else
namespace Shop.Tracing
#endif
{
#if VALUE
    public struct Marker
#else
    internal class Marker
#endif
    {
        public
#  if STATIC
        static
#  else
        virtual
#  endif
        void Log(string text
#if NET
            , int level
#endif
            ) { }

#if NET
        public Marker(int size)
        {
            Check(size);
#else
        private Marker()
        {
#endif
            void Local() { }
        }
    }
}
