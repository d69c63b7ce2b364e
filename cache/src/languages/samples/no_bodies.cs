namespace Shop;

using System;

record Order(int Id);

class Empty;
