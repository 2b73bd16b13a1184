"""The ceiling for beats: the product's token check and Lua script, with no framework round them."""
