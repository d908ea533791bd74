"""Files in and out. Each format is found through `readers` or `writers`."""
