declare module "jstat" {
  const jStat: {
    /** The regularised incomplete beta function, and its inverse. */
    ibeta(x: number, a: number, b: number): number;
    ibetainv(p: number, a: number, b: number): number;
    betaln(a: number, b: number): number;
  };
  export default jStat;
}
