"""The best that could have been done in hindsight, each with a certificate or a witness."""
