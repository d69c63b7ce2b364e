require "needle"

module Shop::Core
  LIMIT = 10
  HELP = <<~TEXT
    needle
    #{needle}
  TEXT
  private_constant :HELP

  Point = Struct.new(:x, :y) do
    def norm = 0
  end

  # A cart, with a needle.
  class Cart < Base
    include Enumerable

    attr_reader :lines
    attr_accessor :width, :height

    def initialize(size, flag = false, *rest, key: 1, &block)
      local = "needle #{needle}"
    end

    def ==(other) = true
    def empty?; end
    def load; end
    private :load
    alias blank? empty?

    protected def peer; end

    private

    def total=(value)
      send(:needle)
    end

    def self.build; end

    class << self
      def empty; end
    end

    define_method(:drain) { |count| count }
  end
end

def helper(text) = %w[needle]
