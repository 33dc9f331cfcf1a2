"""Stormdesk's command line and window."""
