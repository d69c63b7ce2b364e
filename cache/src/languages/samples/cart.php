<p>needle</p>
<?php
namespace Shop\Core;

use Shop\needle;

const LIMIT = 10;
define('DEBUG', false);

/** A cart, with a needle. */
#[Entity('needle')]
final class Cart extends Base implements Sized, \Countable
{
    use Logs;

    private const MIN = 0, MAX = 9;
    #[Column]
    protected ?int $size = null;

    public function __construct(private readonly Store $store, $plain = 1) {}

    /** Adds. */
    function add(Line $line, string ...$rest): bool
    {
        $local = "needle";
        echo "a {$this->needle} b";
        echo <<<TEXT
            needle
            $needle
            TEXT;
    }
}

interface Sized extends Thing
{
    public function size(): int;
}

namespace Shop\Extra;

trait Logs {}

enum Color: int
{
    case Red = 1;
}

function helper(int|string $id) {}
