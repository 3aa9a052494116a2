"""Figures with sliders. Every value is computed in advance, so they need no kernel."""
