interface Sized { size: number }
export const double = <T extends Sized>(item: T): number => item.size * 2;
