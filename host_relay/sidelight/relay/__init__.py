"""The running program: it joins sources, fleet, views and links."""
