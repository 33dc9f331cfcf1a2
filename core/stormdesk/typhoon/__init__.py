"""Typhoon track forecasts and their training."""
