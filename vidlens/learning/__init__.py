"""Learning from arrays: feature blocks, labels and groups in, a model out. Nothing here touches a file.

A constant marked "searched" won a search with each sample set left out in turn. One marked "by hand" was set
with all of them in view. docs/accuracy.md has the searches.
"""
