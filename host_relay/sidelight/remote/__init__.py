"""Agents on other machines: both ends of the feed that `sidelight remote` keeps running."""
