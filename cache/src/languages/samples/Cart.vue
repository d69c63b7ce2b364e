<template>
  <!-- A component's markup counts as code, this needle too. -->
  <button @click="add(needle)">{{ total }}</button>
</template>

<script setup lang="ts" generic="T extends Array<number>">
import { needle } from "./needle";

/** Adds a needle. */
function add(item: number): void {
  console.log("needle", item);
}

const total = needle + 1;
</script>

<style>
button { color: red; }
</style>
