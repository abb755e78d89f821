"""Choosing among a kernel's rewrites by timing them. Nothing here touches a card."""
