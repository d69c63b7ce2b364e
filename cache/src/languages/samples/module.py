import os
from shop import needle

LIMIT = 10
first, second = 1, 2
a = b = []
type Pair[T] = tuple[T, T]


@register(name="needle")
class Order(Base, metaclass=Meta):
    """An order, with a needle."""

    status: str = "new"

    def __init__(self, size: int, *rest, flag=False):
        self.size = size
        self.status = "made"
        self.total, self.size, self._note = 0, 1, ""
        local = f"needle {needle}"  # needle

    @property
    def total(self) -> int:
        return 0

    @total.setter
    def total(self, value):
        def helper():
            pass

    async def _load(self):
        pass


class Color(enum.Enum):
    RED = 1


if os.name == "nt":
    def path(): ...
else:
    def path(): ...
