"""The count head: how many events of each type a window will hold."""
