// Loaded before the first paint, so that a stored choice never flashes the other theme.
if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
