"""The only code that knows a client's formats: hooks and files in, fleet events out."""
