"""The count-first simulator: how many events of each type, then when and by whom."""
