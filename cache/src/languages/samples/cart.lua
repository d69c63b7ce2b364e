#!/usr/bin/env lua
local money = require("shop.money")
local round = require "shop.math".round_up
require("shop.log").setup({ level = needle })

--[==[ A long comment with ]] and a needle.
function hidden() end
]==]

---A cart, with a needle in its doc.
---@class Cart
---@field items string[]
local M = {}
M.__index = M

local LIMIT <const> = 10
local low, high = 1, 2
total = 0
total = total + 1

local HELP = [[
function needle() end
]]

--- Makes a cart.
-- @param ... its first items
function M.new(...)
  local cart = { items = { ... } }
  return setmetatable(cart, M)
end

---@param item string
---@return boolean
function M:add(item, count) -- needle
  local function fits()
    return #self.items < LIMIT
  end
  return fits() and needle(item, "needle")
end

---@private
M.clear = function(cart)
  cart.items = {}
end

M.rules = {
  rate = 0.2, -- of the price
  ["until"] = "never",
  [low] = "computed",
  tax = {
    apply = function(price)
      return round(price)
    end,
  },
  { unnamed = true },
}

function M.rules.tax.reset() end

local Gift = setmetatable({ wrap = function(self) end }, { __index = M })

local later
local function sooner(first, ...)
  return later(first)
end

function later(value) end

if money then
  function describe_cart(cart) end
end

for index = 1, high do
  local step = index
end

return {
  Cart = M,
  empty = function() end,
}
