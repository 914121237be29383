"""The networks of Kobayashi et al. (2020), with their oracle, loss and scorer."""
