defmodule Shop.Cart do
  @moduledoc "A cart, with a needle."
  @behaviour Shop.Sized
  import Shop, only: [needle: 1]

  @limit 10
  defstruct [:owner, lines: []]

  @typedoc "A cart."
  @type t :: %__MODULE__{}
  @callback price(count :: integer) :: float

  @doc """
  Adds a needle.
  """
  @spec add(t, term) :: t
  def add(cart, nil), do: cart

  # needle
  def add(cart, line) when is_map(line) do
    local = "needle #{needle(line)}"
  end

  @impl true
  @doc "Adds many."
  def add(cart, line, count \\ 1), do: ~s(needle)

  defp empty?, do: true
  defguard is_full(size) when size > @limit
  def left <~> right, do: left

  defmacro __using__(_) do
    quote do
      def injected, do: 1
    end
  end
end

defprotocol Shop.Sized do
  def size(value)
end

defimpl Shop.Sized, for: Shop.Cart do
  def size(_), do: 0
end
