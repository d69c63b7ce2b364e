//! Makes the fixture `depot-csharp` large, with seeded classes that use each other and its core library.

use std::path::Path;

use anyhow::{Result, ensure};
use fastrand::Rng;

const SUBJECTS: [&str; 12] =
    ["Aisle", "Bay", "Carton", "Courier", "Crate", "Dock", "Order", "Pallet", "Parcel", "Rack", "Route", "Shift"];
/// The web project gets one file for every so many, so that a change can break only another project.
const FILES_PER_ENDPOINT: usize = 10;

/// A kind of class. In its text, `$Name` stands for its own name, `$Low` and `$High` for numbers,
/// and `$Rule`, `$Ticket` or `$Planner` for an earlier class of that kind.
struct Template {
    kind: &'static str,
    text: &'static str,
}

/// Each uses only the kinds before it.
const TEMPLATES: [Template; 5] = [
    Template { kind: "Rule", text: RULE },
    Template { kind: "Ticket", text: TICKET },
    Template { kind: "Planner", text: PLANNER },
    Template { kind: "Job", text: JOB },
    Template { kind: "Audit", text: AUDIT },
];

/// Adds `count` files to the project `Operations`, and some that use them to `Web`.
pub(super) fn write(root: &Path, count: usize, seed: u64) -> Result<()> {
    if count == 0 {
        return Ok(());
    }
    ensure!(root.join("Depot.slnx").is_file(), "--bulk is for the fixture depot-csharp");
    ensure!(count >= TEMPLATES.len(), "--bulk takes at least {}", TEMPLATES.len());
    let mut writer = Writer { random: Rng::with_seed(seed), written: Vec::new() };
    for number in 0..count {
        // One of each kind comes first, so that there is always one to use.
        let kind = if number < TEMPLATES.len() { number } else { writer.random.usize(..TEMPLATES.len()) };
        let template = &TEMPLATES[kind];
        writer.write(&root.join("Operations").join(format!("{}s", template.kind)), template)?;
    }
    for _ in 0..count / FILES_PER_ENDPOINT {
        writer.write(&root.join("Web/Endpoints"), &Template { kind: "Endpoint", text: ENDPOINT })?;
    }
    Ok(())
}

struct Writer {
    random: Rng,
    /// The kind and name of each class so far.
    written: Vec<(&'static str, String)>,
}

impl Writer {
    fn write(&mut self, folder: &Path, template: &Template) -> Result<()> {
        let subject = SUBJECTS[self.random.usize(..SUBJECTS.len())];
        let name = format!("{subject}{}{}", self.written.len(), template.kind);
        let mut text = template.text.replace("$Name", &name);
        text = text.replace("$Low", &self.random.u32(2..10).to_string());
        text = text.replace("$High", &self.random.u32(20..500).to_string());
        for Template { kind, .. } in &TEMPLATES {
            let earlier: Vec<_> = self.written.iter().filter(|(other, _)| other == kind).collect();
            if let Some((_, used)) = self.random.choice(earlier) {
                text = text.replace(&format!("${kind}"), used);
            }
        }
        std::fs::create_dir_all(folder)?;
        std::fs::write(folder.join(format!("{name}.cs")), text)?;
        self.written.push((template.kind, name));
        Ok(())
    }
}

const RULE: &str = r#"using Depot.Core;

namespace Depot.Operations;

public class $Name
{
    public const int Limit = $High;

    private readonly HashSet<string> barred = [];

    public void Bar(string sku) => barred.Add(sku);

    public bool Allows(Item item, int quantity) => quantity <= Limit && !barred.Contains(item.Sku);

    public Money Fee(Item item, int quantity)
    {
        int factor = item.Handling switch
        {
            Handling.Fragile => $Low,
            Handling.Chilled => $Low + 1,
            _ => 1,
        };
        return new Money(0.25m).Times(quantity * factor);
    }
}
"#;

const TICKET: &str = r#"using Depot.Core;

namespace Depot.Operations;

[Describe("Code")]
public partial class $Name(Item item, int quantity)
{
    public Item Item { get; } = item;

    public int Quantity { get; } = quantity;

    public string Code => $"{Item.Sku}-{Quantity % $High}";

    public bool IsUrgent => Quantity > $Low && Item.Handling == Handling.Chilled;

    public Money Cost() => Item.Price.Times(Quantity) + new $Rule().Fee(Item, Quantity);
}
"#;

const PLANNER: &str = r#"using Depot.Core;

namespace Depot.Operations;

public class $Name(IStock stock)
{
    private readonly $Rule rule = new();

    public int Target { get; set; } = $High;

    public List<$Ticket> Plan()
    {
        var tickets = new List<$Ticket>();
        foreach (var item in stock.Items.OrderBy(item => item.Name))
        {
            int missing = Target - stock.Count(item.Sku);
            if (missing >= $Low && rule.Allows(item, missing))
            {
                tickets.Add(new(item, missing));
            }
        }
        return tickets;
    }

    public Money Budget() => Plan().Aggregate(Money.Zero, (sum, ticket) => sum + ticket.Cost());

    public string Summary(int most) => string.Join(", ", Plan().Take(most).Select(ticket => ticket.Describe()));
}
"#;

const JOB: &str = r#"using Depot.Core;

namespace Depot.Operations;

public class $Name : Job
{
    public event Action<string>? Received;

    public int Runs { get; private set; }

    public override void Run(IStock stock)
    {
        var planner = new $Planner(stock) { Target = $High };
        foreach (var ticket in planner.Plan().Where(ticket => !ticket.IsUrgent))
        {
            stock.Receive(ticket.Item, ticket.Quantity);
            Received?.Invoke(ticket.Code);
        }
        Runs += 1;
    }

    public async Task RepeatAsync(IStock stock, CancellationToken cancellation)
    {
        while (Runs < $Low)
        {
            await Task.Delay(TimeSpan.FromMinutes($High), cancellation);
            Run(stock);
        }
    }
}
"#;

const AUDIT: &str = r#"using Depot.Core;

namespace Depot.Operations;

public class $Name(Stock stock)
{
    private readonly Dictionary<string, int> counted = [];

    public void Record(string sku, int quantity) => counted[sku] = quantity;

    public IEnumerable<Item> Suspects()
    {
        var stocktake = new Stocktake(stock);
        return stock.Items.Where(item => stocktake.Missing(item, counted.GetValueOrDefault(item.Sku)) > $Low);
    }

    [Audited]
    public int Close()
    {
        int closed = Suspects().Take($Rule.Limit).Count(item => IsLost(item));
        stock.WriteOff("sample-$High");
        return closed;
    }

    private bool IsLost(Item item) => !counted.ContainsKey(item.Sku);
}
"#;

const ENDPOINT: &str = r#"using Depot.Core;
using Depot.Operations;

namespace Depot.Web.Endpoints;

public static class $Name
{
    public static void Map(WebApplication app)
    {
        app.MapGet("/$Name/budget", (IStock stock) => new $Planner(stock).Budget().Format());
        app.MapGet("/$Name/summary", (IStock stock) => new $Planner(stock).Summary($Low));
        app.MapPost("/$Name/run", RunAsync);
    }

    private static async Task<int> RunAsync(IStock stock, CancellationToken cancellation)
    {
        var job = new $Job();
        job.Received += Console.WriteLine;
        await job.RepeatAsync(stock, cancellation);
        return job.Runs;
    }

    public static bool IsSound(Stock stock)
    {
        var audit = new $Audit(stock);
        audit.Record("sample", $High);
        return !audit.Suspects().Any();
    }
}
"#;
