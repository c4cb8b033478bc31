/**
 * The origin of Vite's dev server in the build that `npm run dev` makes, and null in every other. The bundler inlines
 * it and drops the branches that depend on it, so no argument or variable can turn them on in a package.
 */
declare const DEV_SERVER_URL: string | null;
