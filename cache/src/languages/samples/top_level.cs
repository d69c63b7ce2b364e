var app = Build(needle);
app.Run();

static App Build(int port) => new App();

class App { }
