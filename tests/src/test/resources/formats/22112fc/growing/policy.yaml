version: 1
max: 8
demand: balanced
readSpark: true
