"""What the page may ask. Each public function of a module here is `POST /api/MODULE/FUNCTION`, with JSON arguments."""
