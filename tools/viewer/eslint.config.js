// For the client, the viewer and the examples. tools/check-web runs it from the repository's root.
import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

const MARKUP = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'setHTMLUnsafe', 'createContextualFragment', 'srcdoc'];

export default [
  js.configs.recommended,
  {
    rules: {
      'eqeqeq': 'error',
      'no-restricted-properties': [
        'error',
        ...MARKUP.map((property) => ({ property, message: "Players' text must never be parsed as markup." })),
      ],
    },
  },
  ...typescript.configs.recommendedTypeChecked.map((config) => ({ ...config, files: ['**/*.ts'] })),
  { files: ['**/*.ts'], languageOptions: { parserOptions: { projectService: true } } },
  { files: ['**/*.js', '**/*.mjs'], languageOptions: { globals: globals.node } },
];
