package dev.warren.codec;

import io.netty.buffer.ByteBuf;

/** Picks the record that a method frame's payload decodes to. */
final class MethodDecoder {
  private MethodDecoder() {}

  static Method read(ByteBuf payload) {
    if (payload.readableBytes() < Integer.BYTES) {
      throw new AmqpException(ReplyCode.FRAME_ERROR, "method frame is too short to name a method");
    }
    int id = payload.readInt();
    MethodType type = MethodType.withId(id);
    if (type == null) {
      throw new AmqpException(
          ReplyCode.COMMAND_INVALID,
          "unknown method " + (id & 0xFFFF) + " of class " + (id >>> 16));
    }
    ArgumentReader in = new ArgumentReader(payload, type);
    Method method = readArguments(type, in);
    in.expectEnd();
    return method;
  }

  private static Method readArguments(MethodType type, ArgumentReader in) {
    return switch (type) {
      case CONNECTION_START -> ConnectionMethod.Start.read(in);
      case CONNECTION_START_OK -> ConnectionMethod.StartOk.read(in);
      case CONNECTION_SECURE -> ConnectionMethod.Secure.read(in);
      case CONNECTION_SECURE_OK -> ConnectionMethod.SecureOk.read(in);
      case CONNECTION_TUNE -> ConnectionMethod.Tune.read(in);
      case CONNECTION_TUNE_OK -> ConnectionMethod.TuneOk.read(in);
      case CONNECTION_OPEN -> ConnectionMethod.Open.read(in);
      case CONNECTION_OPEN_OK -> ConnectionMethod.OpenOk.read(in);
      case CONNECTION_CLOSE -> ConnectionMethod.Close.read(in);
      case CONNECTION_CLOSE_OK -> new ConnectionMethod.CloseOk();
      case CONNECTION_BLOCKED -> ConnectionMethod.Blocked.read(in);
      case CONNECTION_UNBLOCKED -> new ConnectionMethod.Unblocked();
      case CONNECTION_UPDATE_SECRET -> ConnectionMethod.UpdateSecret.read(in);
      case CONNECTION_UPDATE_SECRET_OK -> new ConnectionMethod.UpdateSecretOk();
      case CHANNEL_OPEN -> ChannelMethod.Open.read(in);
      case CHANNEL_OPEN_OK -> ChannelMethod.OpenOk.read(in);
      case CHANNEL_FLOW -> ChannelMethod.Flow.read(in);
      case CHANNEL_FLOW_OK -> ChannelMethod.FlowOk.read(in);
      case CHANNEL_CLOSE -> ChannelMethod.Close.read(in);
      case CHANNEL_CLOSE_OK -> new ChannelMethod.CloseOk();
      case ACCESS_REQUEST -> AccessMethod.Request.read(in);
      case ACCESS_REQUEST_OK -> AccessMethod.RequestOk.read(in);
      case EXCHANGE_DECLARE -> ExchangeMethod.Declare.read(in);
      case EXCHANGE_DECLARE_OK -> new ExchangeMethod.DeclareOk();
      case EXCHANGE_DELETE -> ExchangeMethod.Delete.read(in);
      case EXCHANGE_DELETE_OK -> new ExchangeMethod.DeleteOk();
      case EXCHANGE_BIND -> ExchangeMethod.Bind.read(in);
      case EXCHANGE_BIND_OK -> new ExchangeMethod.BindOk();
      case EXCHANGE_UNBIND -> ExchangeMethod.Unbind.read(in);
      case EXCHANGE_UNBIND_OK -> new ExchangeMethod.UnbindOk();
      case QUEUE_DECLARE -> QueueMethod.Declare.read(in);
      case QUEUE_DECLARE_OK -> QueueMethod.DeclareOk.read(in);
      case QUEUE_BIND -> QueueMethod.Bind.read(in);
      case QUEUE_BIND_OK -> new QueueMethod.BindOk();
      case QUEUE_PURGE -> QueueMethod.Purge.read(in);
      case QUEUE_PURGE_OK -> QueueMethod.PurgeOk.read(in);
      case QUEUE_DELETE -> QueueMethod.Delete.read(in);
      case QUEUE_DELETE_OK -> QueueMethod.DeleteOk.read(in);
      case QUEUE_UNBIND -> QueueMethod.Unbind.read(in);
      case QUEUE_UNBIND_OK -> new QueueMethod.UnbindOk();
      case BASIC_QOS -> BasicMethod.Qos.read(in);
      case BASIC_QOS_OK -> new BasicMethod.QosOk();
      case BASIC_CONSUME -> BasicMethod.Consume.read(in);
      case BASIC_CONSUME_OK -> BasicMethod.ConsumeOk.read(in);
      case BASIC_CANCEL -> BasicMethod.Cancel.read(in);
      case BASIC_CANCEL_OK -> BasicMethod.CancelOk.read(in);
      case BASIC_PUBLISH -> BasicMethod.Publish.read(in);
      case BASIC_RETURN -> BasicMethod.Return.read(in);
      case BASIC_DELIVER -> BasicMethod.Deliver.read(in);
      case BASIC_GET -> BasicMethod.Get.read(in);
      case BASIC_GET_OK -> BasicMethod.GetOk.read(in);
      case BASIC_GET_EMPTY -> BasicMethod.GetEmpty.read(in);
      case BASIC_ACK -> BasicMethod.Ack.read(in);
      case BASIC_REJECT -> BasicMethod.Reject.read(in);
      case BASIC_RECOVER_ASYNC -> BasicMethod.RecoverAsync.read(in);
      case BASIC_RECOVER -> BasicMethod.Recover.read(in);
      case BASIC_RECOVER_OK -> new BasicMethod.RecoverOk();
      case BASIC_NACK -> BasicMethod.Nack.read(in);
      case CONFIRM_SELECT -> ConfirmMethod.Select.read(in);
      case CONFIRM_SELECT_OK -> new ConfirmMethod.SelectOk();
      case LINK_NUMBERING -> LinkMethod.Numbering.read(in);
      case LINK_SKIP -> new LinkMethod.Skip();
      case LINK_MESH -> new LinkMethod.Mesh(in.longOctets());
      case LINK_MESH_OK -> new LinkMethod.MeshOk(in.longOctets());
      case LINK_STANDBY -> new LinkMethod.Standby(in.uint8() != 0, in.longOctets());
      case LINK_SECTIONS -> new LinkMethod.Sections(in.longOctets());
      case TX_SELECT -> new TxMethod.Select();
      case TX_SELECT_OK -> new TxMethod.SelectOk();
      case TX_COMMIT -> new TxMethod.Commit();
      case TX_COMMIT_OK -> new TxMethod.CommitOk();
      case TX_ROLLBACK -> new TxMethod.Rollback();
      case TX_ROLLBACK_OK -> new TxMethod.RollbackOk();
    };
  }
}
