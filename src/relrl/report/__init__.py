"""What people look at: tidy results with their statistics and figures, and web pages."""
