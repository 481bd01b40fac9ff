"""Keys, dials and the strip of a Stream Deck, through the plugin in `plugin/`."""
