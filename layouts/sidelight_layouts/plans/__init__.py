"""Where things go on a panel. The relay works that out and sends it, so no board loads these."""
