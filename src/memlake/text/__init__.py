"""Plain-text helpers: terms, dates, passages and the fence."""
