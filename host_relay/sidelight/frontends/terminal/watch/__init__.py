"""`sidelight watch`. `front_end` runs in the relay, and `app` in the terminal."""
