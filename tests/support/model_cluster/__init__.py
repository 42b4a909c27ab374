"""A model of a cluster under load, whose true figures are known."""
