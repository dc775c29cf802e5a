// The four-box Ink app as a program. On a terminal it stays open until `q`.
import { showFourBoxes } from './four-boxes.jsx';

showFourBoxes(process.stdin, process.stdout);
