"""What a scene is, what it draws, and how it is played, rewound and stored."""
