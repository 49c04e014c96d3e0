"""Untrusted tactics. Whatever they find, only the kernel can make it a theorem."""
