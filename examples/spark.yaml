# Sizes a Spark cluster by the work that is left, and keeps the nodes that hold shuffle data. See docs/spark.md.
version: 1
max: 100
demand: balanced
readSpark: true
