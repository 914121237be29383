"""Training the two papers' networks. `easy_first` and `top_down` provide the tasks."""
