"""Many documents over processes, a GPU or a cluster, in order and resumably."""
