"""What earlier versions stored. No other module knows that there were any."""

# In a kind's folder of the item cache. Nothing reads them, and pruning takes each for an item.
RETIRED_FILES = ("[0-9][0-9].index", "packs/[0-9][0-9]")
