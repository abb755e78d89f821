"""What the rewrites of one loop share: choosing it, copying its body, and putting it back."""
