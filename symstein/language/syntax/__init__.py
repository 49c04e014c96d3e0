"""Text to trees, and trees back to text and LaTeX. It knows no algebra."""
