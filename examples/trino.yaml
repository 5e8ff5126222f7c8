# Sizes the task nodes by Trino's load, from zero, and drains each worker before it is removed. See docs/trino.md.
version: 1
max: 30
demand: balanced
readTrino: true
