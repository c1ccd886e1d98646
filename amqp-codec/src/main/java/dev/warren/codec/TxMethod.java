package dev.warren.codec;

/** The methods that group publishes and acknowledgements into transactions. */
public sealed interface TxMethod extends Method {

  record Select() implements TxMethod {
    @Override
    public MethodType type() {
      return MethodType.TX_SELECT;
    }
  }

  record SelectOk() implements TxMethod {
    @Override
    public MethodType type() {
      return MethodType.TX_SELECT_OK;
    }
  }

  record Commit() implements TxMethod {
    @Override
    public MethodType type() {
      return MethodType.TX_COMMIT;
    }
  }

  record CommitOk() implements TxMethod {
    @Override
    public MethodType type() {
      return MethodType.TX_COMMIT_OK;
    }
  }

  record Rollback() implements TxMethod {
    @Override
    public MethodType type() {
      return MethodType.TX_ROLLBACK;
    }
  }

  record RollbackOk() implements TxMethod {
    @Override
    public MethodType type() {
      return MethodType.TX_ROLLBACK_OK;
    }
  }
}
