export const SAMPLE_QUESTIONS = [
  'how are commits behind counted',
  'where are files cut into chunks',
  'what happens when a worker crashes',
];
