"""A Django site with nothing but its admin."""
