version: 1
max: 20
demand: balanced
readTrino: true
