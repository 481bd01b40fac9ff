"""The running process: it starts, supervises and joins the parts."""
