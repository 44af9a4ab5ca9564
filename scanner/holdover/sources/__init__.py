"""Where bytes and rows come from. Nothing here changes what it reads."""
