---
# Values that stand for a bad release: each request costs three times the CPU.
work: 300000
