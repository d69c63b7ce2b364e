// Valid C# that the grammar cannot read as it is written.
unsafe class Stream
{
    bool async;

    void Write(bool async, IAsyncResult other)
    {
        if (async) Flush(async: !async, needle);
        this.async = async ? true : async || false;
    }

    async Task WriteAsync() => await Run(async () => await needle, async x => await x);

    void Copy(byte* from, byte* to)
    {
        *--to = *++from;
        *to++ = (byte)~*from++;
        *to++ |= 1;
        Print(*(int*) -1);
        *(int*)0 = 0;
    }

#if MOBILE
    string Escape(string name) => "@" + name;
#endif

    int Switch(int code)
    {
        switch (code)
        {
            case 1:
                int Twice(int x) => 2 * x;
                return Twice(code);
        }
    }
}

struct nint
{
    public nint(int value) { }
    public static explicit operator System.nint (long value) => default;
    nint Size;
}
