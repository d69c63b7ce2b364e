//! Impact, context, reviews, snapshots and dead code, from the index alone.

mod context;
mod crowds;
mod dead;
mod impact;
mod review;
mod snapshots;
#[cfg(target_os = "linux")]
mod stopping;

use symbridge_tests::Sandbox;

const ORDERS: &str = "namespace Shop;
public interface IOrders { Order Find(int id); }
public class Orders(Prices prices) : IOrders
{
    /// <summary>Looks an order up.</summary>
    public Order Find(int id)
    {
        return new Order(prices.Discounted(id));
    }
    private void Audit() { }
}
public record Order(int Total);
";
const PRICES: &str = "namespace Shop;
public class Prices
{
    // Loyal customers get a rebate.
    public int Discounted(int price)
    {
        return price - 7;
    }
}
";
const CHECKOUT: &str = "namespace Shop;
class Checkout(IOrders orders)
{
    public Order Run()
    {
        return orders.Find(41);
    }
}
";

fn shop() -> Sandbox {
    crate::repository(&[
        ("Shop.csproj", "<Project Sdk=\"Microsoft.NET.Sdk\"/>"),
        ("src/Orders.cs", ORDERS),
        ("src/Prices.cs", PRICES),
        ("src/Checkout.cs", CHECKOUT),
        ("src/Maze.cs", "class Maze { void Walk(List<int> cells) => cells.Find(null); }"),
        ("src/Program.cs", "builder.Services.AddScoped<IOrders, Orders>();"),
        (
            "tests/Tests.cs",
            "public class Tests { [Fact] public void Buys() => new Checkout(new Orders(new Prices())).Run(); }",
        ),
    ])
}
