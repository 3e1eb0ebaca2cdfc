export let count = 0;
export const increment = () => count++;
export default "detected by its syntax";
